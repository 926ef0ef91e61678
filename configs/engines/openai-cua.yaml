# OpenAI's computer tool. Needs OPENAI_API_KEY.
# steadyhand run -f configs/engines/openai-cua.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine: openai-cua
model: openai/gpt-6.1-sol
questions: model # a model answers the agent's questions; a safety check still waits for `steadyhand approve`
