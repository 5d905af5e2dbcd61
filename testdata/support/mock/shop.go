package mock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// Shop starts an API on which everything costs 7. It refunds too little for the order short, and fails on broken.
func (n Network) Shop(t testing.TB) *API {
	return n.API(t, func(w http.ResponseWriter, r *http.Request) {
		body := struct{ Amount int }{7}
		_ = json.NewDecoder(r.Body).Decode(&body)
		if r.URL.Path == "/refund/short" {
			body.Amount--
		}
		if strings.HasSuffix(r.URL.Path, "/broken") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprintf(w, `{"amount":%d}`, body.Amount)
	})
}

// ShopConfig serves a shop and the commands in the folder defs, with more keys for either provider. The admins ada and
// eve may use everything, and bob the commands alone.
func ShopConfig(shop *API, ofCommands, ofShop string) string {
	return Users(User("ada", "all", "admin: true"), User("eve", "all", "admin: true"), User("bob", "narrow")) + `
groups: [{name: all, providers: ['*']}, {name: narrow, providers: [cmd]}]
providers:
- {name: cmd, type: commands, defs: [defs], ` + ofCommands + `}
- {name: shop, type: http, base_url: '` + shop.URL + `', endpoints: [
    {name: price, path: '/price/{id}', input: {id: string}},
    {name: refund, method: POST, path: '/refund/{id}', input: {id: string, amount: int}}], ` + ofShop + "}"
}

// ShopCommands wraps the shop's tools. Of its commands, price only reads.
const ShopCommands = `commands:
  refund:
    description: Refund an order.
    input: {order: string, cents: int & <=5000}
    output: {cents: int}
    run:
      tool: shop__refund
      input: '{id: input.order, amount: input.cents}'
      result: '{cents: reply.structured.amount}'
    verify: {in_full: output.cents == input.cents}
    fallbacks: [{expr: '{cents: input.cents}'}]
    examples:
      - {input: {order: a, cents: 5}, reply: {amount: 5}, output: {cents: 5}}
      - {input: {order: a, cents: 5}, reply: {amount: 4}, fails: true}
  price:
    description: Look up a price.
    effectful: false
    input: {id: string}
    output: {amount: int}
    run: {tool: shop__price}
    verify: {sane: output.amount > 0}
    fallbacks: [{expr: '{amount: 1}'}]
    examples: [{input: {id: a}, reply: '{"amount": 7}', output: {amount: 7}}]
  settle:
    description: Refund an order in full.
    input: {order: string}
    output: {cents: int}
    run:
      steps:
        - {as: price, command: price, input: '{id: input.order}'}
        - {as: refund, command: refund, input: '{order: input.order, cents: steps.price.amount}'}
      result: steps.refund
    verify: {positive: output.cents > 0}
    fallbacks: [{expr: '{cents: 1}'}]
    examples: [{input: {order: a}, output: {cents: 7}}]
`

// RefundAll is one more command for ShopCommands, with an effect for each element of its input.
const RefundAll = `
  refund_all:
    description: Refund a cent of each order.
    input: {orders: '[...string]'}
    output: {count: int}
    run:
      steps: [{as: refunds, command: refund, each: input.orders, input: '{order: item, cents: 1}'}]
      result: '{count: len(steps.refunds)}'
    verify: {all: output.count == len(input.orders)}
`

// ScaledShopCommands sends the shop other amounts than its callers give.
var ScaledShopCommands = strings.Replace(ShopCommands, "input.cents}'", "input.cents * 100}'", 1) + RefundAll

// ScaledCalls has calls of those commands, and what an approver must be shown of each, once it is compact.
var ScaledCalls = []struct {
	Tool, Input string
	Shown       []string
}{
	{"cmd__refund", `{"order":"A1","cents":50}`, []string{"shop__refund", `{"id":"A1","amount":5000}`}},
	{"cmd__refund_all", `{"orders":["B","C"]}`, []string{`{"id":"B","amount":100}`, `{"id":"C","amount":100}`}},
	{"cmd__settle", `{"order":"D"}`, []string{"shop__price", `{"id":"D"}`, "steps.price.amount", "input.cents*100"}},
}

// Compact takes the spacing and the escapes out of what an approver is shown, which differ from door to door.
func Compact(shown string) string {
	return strings.NewReplacer(`\n`, "", `\`, "", " ", "", "\n", "", "\r", "").Replace(shown)
}
