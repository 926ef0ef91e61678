# yaml-language-server: $schema=./job.schema.json
# Put in your own site, set PORTAL_PASSWORD, and run:
#   steadyhand run -f configs/unattended.yaml --secrets configs/secrets.yaml --input number=43
task: >
  Sign in as ops with {{secret:portal}} and the code {{secret:portal-code}}.
  Download invoice {{number}}, pay it, and report its total.
url: https://portal.example/login
inputs: { number: 42 } # fills {{number}}

model: anthropic/claude-sonnet-5-5
fallback: [openai/gpt-6.1-sol] # takes over if the model fails for good

profile: portal-ops # keeps the login for the next run
allow: [portal.example, "*.sso.example"] # the browser goes nowhere else
approve: [{ name: Pay* }] # held until a person says `steadyhand approve ID`
onUnknown: ask # after a crash in the middle of an action, a person decides

check: { text: Payment received, file: "*.pdf" } # outranks the model's claim
output: # JSON Schema; a mismatch goes back to the model
  type: object
  required: [total]
  properties:
    total: { type: number }

limits: { steps: 40, tokens: 500000, usd: 2, minutes: 15, waitMinutes: 720 }
