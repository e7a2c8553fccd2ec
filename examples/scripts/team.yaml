# A team with no model. It reads the Markdown files of the present folder, and changes nothing.
name: take-stock
cards:
  Counter: { command: 'sh ${team.dir}/worker.sh count' }
  Finder: { command: 'sh ${team.dir}/worker.sh todos' }
  Writer: { command: 'sh ${team.dir}/worker.sh sum_up' }
  Stock: { kind: note, text: '' }
cables: [[Writer, Stock]]
tasks:
  count: { to: Counter, prompt: Count the Markdown files. }
  todos: { to: Finder, prompt: Count their TODO lines. }
  sum-up:
    to: Writer
    needs: [count, todos]
    prompt: 'Stock: Markdown files ${count.result}, TODO lines ${todos.result}'
    checks: ['octo note read Stock | grep -F "Markdown files "${count.result}']
limits: { minutes: 1 }
