# yaml-language-server: $schema=./job.schema.json
# One run for each row of batch.csv, on the demo portal. Start that with `node demo/serve.mjs`, then:
#   steadyhand batch -f configs/batch.yaml configs/batch.csv --key number --learn --secrets demo/secrets.yaml -o results.csv
# The model does the first row, and the others play its recipe.
task: >-
  Sign in as ops with the password {{secret:portal}}. Find invoice {{number}} and approve it with
  purchase order {{order}} and the cost centre {{centre}}. Report its total.
url: http://127.0.0.1:4780/login
allow: [127.0.0.1]
check: { text: approved once }
output: { type: object, required: [total], properties: { total: { type: number } } }
