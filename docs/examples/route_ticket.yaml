commands:
  route_ticket:
    description: Route a support ticket to a team with a priority, and quote the words that decided it.
    input:
      ticket: string
      teams: '[string, ...string]'
    output:
      team: string
      priority: '"low" | "normal" | "urgent"'
      quote: {type: string, description: The words of the ticket that decided the team.}
      order_ids: '[...string]'

    run:
      model:
        name: haiku
        prompt: Choose the team and the priority. A lost payment, lost data or a breach is always urgent.

    verify:
      known_team:
        rule: output.team in input.teams
        feedback: 'choose one of {{ input.teams }}'
      quoted: len(words(output.quote)) >= 3 && grounded(output.quote, input.ticket)
      every_order:
        rule: sort(uniq(output.order_ids)) == sort(uniq(findAll(input.ticket, `\bORD-\d+`)))
        feedback: list each order id of the ticket, and no other
      # The priority is a judgement, but code can hold it to the cases that must never be missed.
      alarms_are_urgent:
        rule: output.priority == "urgent" || fold(input.ticket) not matches `charged twice|data loss|breach`
        feedback: this ticket is urgent

    examples:
      - input: {ticket: I was charged twice for ORD-1182. Please fix it., teams: [billing, shipping]}
        output: {team: billing, priority: urgent, quote: I was charged twice, order_ids: [ORD-1182]}
        rejects:
          - {team: billing, priority: low, quote: I was charged twice, order_ids: [ORD-1182]}
