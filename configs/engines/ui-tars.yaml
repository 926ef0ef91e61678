# UI-TARS on your own server. Needs VLLM_BASE_URL, such as http://localhost:8000/v1.
# steadyhand run -f configs/engines/ui-tars.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine:
  name: ui-tars
  version: "1.5" # '1.0' and doubao point on a 1000 x 1000 grid, '1.5' in pixels
model:
  provider: vllm
  name: ByteDance-Seed/UI-TARS-1.5-7B
  temperature: 0
  maxImages: 5 # no more than the server allows in a request
