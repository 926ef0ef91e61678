# A planner splits the task into subtasks, and the engine does each on the same session.
# steadyhand run -f configs/engines/plan.yaml
task: For the Eiffel Tower, Tokyo Tower and the CN Tower, find the year of opening and the height.
url: https://en.wikipedia.org/
plan: true
engine: dom # any engine can do the subtasks
limits: { steps: 60 } # for the whole run, subtasks included
