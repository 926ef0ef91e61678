# The job that `npm start` runs. To run it yourself, start the portal with `node demo/serve.mjs`, then:
#   steadyhand run -f demo/job.yaml --secrets demo/secrets.yaml --recipe demo/recipe.yaml
task: >-
  Sign in as ops with the password {{secret:portal}}. Find invoice {{number}} and approve it with
  purchase order {{order}} and the cost centre Operations. Then download its PDF and report its total.
url: "{{portal}}/login"
inputs:
  portal: http://127.0.0.1:4780
  number: 1042
  order: PO-7731
allow: [127.0.0.1]
# The portal counts the forms that reach it, so a click that was sent twice would fail this check.
check:
  text: approved once
  file: invoice-{{number}}.pdf
