package invocation

// ForModel is how an `http` action's reply is given to the model, as its manifest had it
// when the action ran. Its JSON is stored.
type ForModel struct {
	Pick    []string          `json:"pick,omitempty"` // pointers into the result; with none, all of it
	Headers map[string]string `json:"headers,omitempty"`
}
