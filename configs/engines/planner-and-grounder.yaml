# A general model describes each target, and a small one finds it. Needs OPENAI_API_KEY and VLLM_BASE_URL.
# steadyhand run -f configs/engines/planner-and-grounder.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine: scalecua
model: openai/gpt-6.1-sol # the planner
grounder:
  provider: vllm
  name: OpenGVLab/ScaleCUA-7B
  temperature: 0
  coordinates: smart-resize # or grid, or pixels
