import { text } from "node:stream/consumers";
import { listen } from "./listen.js";

/** An issue tracker's REST API, with one issue. `patches` are the bodies of the edits that reached it. */
export async function startTracker() {
  const issue = { title: "Login fails", state: "open", due: null, owner: { team: "web", name: "Ada" } };
  const patches = [];
  const api = await listen(async (request, response) => {
    if (request.method === "PATCH") {
      patches.push(JSON.parse(await text(request)));
      Object.assign(issue, patches.at(-1));
    }
    response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(issue));
  });
  const url = `${api.url}/issues/{{number}}`;
  const getIssue = {
    id: "get_issue",
    name: "Read an issue",
    risk: "read",
    hidden: true,
    input: { properties: { number: { type: "integer" } }, required: ["number"] },
    http: { method: "GET", url },
  };
  return { issue, patches, url, getIssue, close: api.close };
}
