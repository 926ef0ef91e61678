# OSWorld's agent, here in a browser. Needs OPENAI_API_KEY.
# steadyhand run -f configs/engines/osworld.yaml
task: Find the year in which the Eiffel Tower opened.
url: https://en.wikipedia.org/
platform: web # for an OSWorld VM: osworld, no url, and --device with the address of the VM's server
engine:
  name: osworld
  observation: som # or screenshot, a11y_tree, screenshot_a11y_tree
  actions: pyautogui # or computer_13
  history: 3 # earlier turns that are sent again; 0 sends none
model: openai/gpt-6.1-sol
limits: { steps: 15 }
