# The default engine: a list of elements and a screenshot in, a batch of actions out. It suits any general model.
# steadyhand run -f configs/engines/dom.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine:
  name: dom
  treeTokens: 6000 # the most that the list of elements may take
# With no model, the first provider key that is set chooses one.
output:
  type: object
  required: [year]
  properties: { year: { type: integer } }
