# yaml-language-server: $schema=./job.schema.json
# Put in your own site, and run: steadyhand run -f configs/simple.yaml
# Only `task` is required. With no `model`, one is chosen from the keys that are set.
task: Find the cheapest paid plan and say what it costs a month.
url: https://shop.example/pricing
