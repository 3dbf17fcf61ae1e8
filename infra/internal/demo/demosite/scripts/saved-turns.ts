/** One message of the user's, and the agent's reply once it has come. */
export interface Turn {
  id: string;
  sentMs: number;
  text: string;
  reply?: string;
}

/**
 * The chat's text in localStorage, shared by all tabs. Each turn has its own key, so no tab overwrites
 * another's.
 */
export class SavedTurns {
  readonly conversation: string;
  #key: string;

  constructor(instance: string, changedElsewhere: () => void) {
    this.#key = `tapgate-demo/${instance}`;
    this.conversation = localStorage.getItem(this.#key) ?? crypto.randomUUID();
    localStorage.setItem(this.#key, this.conversation);
    addEventListener("storage", () => {
      if (localStorage.getItem(this.#key) === this.conversation) changedElsewhere();
      else location.reload();
    });
  }

  turns(): Turn[] {
    return this.#turnKeys().flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));
  }

  save(turn: Turn): void {
    localStorage.setItem(`${this.#key}/${this.conversation}/${turn.id}`, JSON.stringify(turn));
  }

  /** Begins a new conversation, in every tab. */
  newConversation(): void {
    localStorage.setItem(this.#key, crypto.randomUUID());
    for (const key of this.#turnKeys()) localStorage.removeItem(key);
    location.reload();
  }

  #turnKeys(): string[] {
    return Object.keys(localStorage).filter((key) => key.startsWith(`${this.#key}/${this.conversation}/`));
  }
}
