# Yutori's Navigator, for the web only. Needs YUTORI_API_KEY.
# steadyhand run -f configs/engines/yutori.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
engine: yutori
model: yutori/n1.5-latest
limits: { steps: 30 } # on the last step it sums up what it has found
