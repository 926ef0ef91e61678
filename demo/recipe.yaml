# The steps of job.yaml, which play with no model. Each target is found by its role and name when its turn comes.
version: 1
steps:
  - { type: type, target: { role: textbox, name: Username }, text: ops }
  - { type: type, target: { role: textbox, name: Password }, text: "{{secret:portal}}" }
  - { type: click, target: { role: button, name: Sign in } }
  - { type: type, target: { role: textbox, name: Number or supplier }, text: "{{number}}", submit: true }
  - { type: click, target: { role: link, name: "Invoice {{number}}" } }
  - { type: type, target: { role: textbox, name: Purchase order }, text: "{{order}}" }
  - { type: select, target: { role: combobox, name: Cost centre }, option: Operations }
  - { type: click, target: { role: button, name: Approve invoice } }
  - { type: click, target: { role: link, name: Download PDF } }
  - { type: done, answer: "Approved invoice {{number}} and downloaded its PDF." }
