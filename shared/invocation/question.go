package invocation

import "github.com/tapgate-dev/tapgate/shared/jsonval"

// Question asks for a form to be filled in or, with URL, a page to be visited.
type Question struct {
	Key     string        `json:"key,omitempty"`
	Message string        `json:"message"`
	Schema  jsonval.Value `json:"schema,omitzero"` // as the app wrote it, so in its order
	URL     string        `json:"url,omitempty"`
}

// QuestionAnswer is the user's reply to a question.
type QuestionAnswer struct {
	Action  string        `json:"action"` // accept, decline or cancel
	Content jsonval.Value `json:"content,omitzero"`
}

// Resume carries a round's answers, by question key, back to the app.
type Resume struct {
	State   string                    `json:"state,omitempty"`
	Answers map[string]QuestionAnswer `json:"answers,omitempty"`
}

// Round is a round of the app's questions. They are shown one card at a time,
// and their answers go back together. Its JSON is stored.
type Round struct {
	Number    int        `json:"n"`
	Questions []Question `json:"questions"`
	// Resume holds the answers to the questions before the one on the last card.
	Resume Resume `json:"resume"`
}

// Reply is the answer as the app gets it.
func (s CardState) Reply(content jsonval.Value) QuestionAnswer {
	switch s {
	case CardAccepted:
		return QuestionAnswer{Action: "accept", Content: content}
	case CardDeclined:
		return QuestionAnswer{Action: "decline"}
	default:
		return QuestionAnswer{Action: "cancel"}
	}
}
