# ScaleCUA, which both plans and points. Needs VLLM_BASE_URL, such as http://localhost:8000/v1.
# steadyhand run -f configs/engines/scalecua.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine:
  name: scalecua
  thinking: true
  # The weights were tuned on ScaleCUA's own wording, so name its template if you have it:
  # prompt: ./ours_web.json
model:
  provider: vllm
  name: OpenGVLab/ScaleCUA-7B
  temperature: 0
  maxTokens: 1024
  coordinates: { kind: smart-resize, maxPixels: 2109744 } # no more than the server's max_pixels
