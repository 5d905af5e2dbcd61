commands:
  due_date:
    description: Count working days from a date, leaving out weekends and the given holidays.
    input:
      start: {type: string, format: date}
      days: int & >=1 & <=1000
      holidays: {type: array, items: {type: string, format: date}, default: []}
    output:
      due: {type: string, format: date}

    run:
      expr: |
        // An expression has no open-ended loop, so it lists more days than it can need.
        let enough = 2 * (input.days + len(input.holidays)) + 7;
        let later = map(1..enough, addDays(input.start, #));
        let working = filter(later, weekday(#) <= 5 && # not in input.holidays);
        {due: working[input.days - 1]}

    verify:
      working_day: weekday(output.due) <= 5 && output.due not in input.holidays
      # This counts in the other direction, so that it does not share a mistake with the body.
      counted_back: |
        let passed = map(0..daysBetween(input.start, output.due) - 1, addDays(output.due, -#));
        count(without(passed, input.holidays), weekday(#) <= 5) == input.days

    examples:
      - input: {start: 2026-04-02, days: 2, holidays: [2026-04-03, 2026-04-06]}
        output: {due: 2026-04-08}
        rejects: [{due: 2026-04-04}, {due: 2026-04-06}]
