package truth_test

import "testing"

func TestTheCardTheRuleAndTheCallAgreeOnAMendedValue(t *testing.T) {
	const transfers = `
  - id: pay
    name: Pay
    input:
      properties:
        amount: {type: number}
        to: {type: object, properties: {name: {type: string}, bank: {type: string}}}
        memo: {type: string}
    confirmTemplate: Pay ${{amount}} to {{to.name}}
    confirmIf: {properties: {amount: {type: number, minimum: 50}}, required: [amount]}
    http: {method: POST, url: "$URL/payments"}
    undo: {action: undo, args: {}}
  - {id: undo, http: {method: DELETE, url: "$URL/payments"}}
`
	eachAPI(t, transfers, func(t *testing.T, a *api) {
		const args = `{"amount":"50.10","to":"{\"name\":\"Ann\",\"bank\":null}","memo":null}`
		agent := a.Agent.With("Idempotency-Key", "k")
		asked := agent.Invoke(proposal("pay", args)).Want("state", "waiting").
			Want("blocks/0/props/title", "Pay $50.10 to Ann").WantEach("blocks/0/props/args", "name", "amount to")
		a.wantRequests()
		a.ada.Respond(asked.Card(), "accept").Want("state", "done")
		recorded := agent.Invoke(proposal("pay", args)).Want("id", asked.Text("id")).JSON("args")
		const want = `{"amount":50.10,"to":{"name":"Ann"}}`
		if sent := a.wantRequests("POST /payments")[0].Body; sent != want || string(recorded) != want {
			t.Errorf("the API got %s, and the record has %s", sent, recorded)
		}
	})
}

func TestARuleThatIsNotListedAtTheRootIsStillEnforced(t *testing.T) {
	const lookup = `
  - id: find
    risk: read
    input:
      oneOf:
        - {properties: {id: {type: integer}}, required: [id]}
        - {properties: {email: {type: string}}, required: [email]}
    http: {method: GET, url: "$URL/people"}
`
	eachAPI(t, lookup, func(_ *testing.T, a *api) {
		a.Agent.Get("/v1/actions").Want("actions/0/input/oneOf", "").Want("actions/0/input/properties/email/type", "string").
			Mentions("actions/0/input/description", "oneOf")
		a.invoke("find", `{"id":1,"email":"ann@shop.example"}`).Refused(422, "invalid_args")
		a.wantRequests()
		a.invoke("find", `{"id":1}`).Want("state", "done")
	})
}
