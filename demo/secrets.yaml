# The model and the run's history see only {{secret:portal}}. For a real password, write `env: NAME` in place of `value`.
portal: { value: plum-kettle-47, sites: [127.0.0.1] }
