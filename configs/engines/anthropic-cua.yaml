# Anthropic's computer tool. Needs ANTHROPIC_API_KEY.
# steadyhand run -f configs/engines/anthropic-cua.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine: anthropic-cua # the version of the tool follows from the model
model:
  provider: anthropic
  name: claude-sonnet-5-5
  thinking: medium
