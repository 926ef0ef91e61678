# The JSON operations of self-operating-computer: click, write, press and done. Needs OPENAI_API_KEY.
# steadyhand run -f configs/engines/operate.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine:
  name: operate
  locate: text # click by caption; or label (numbered boxes), or percent
model: openai/gpt-6.1-sol
