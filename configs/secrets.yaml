# Read by the platform worker alone: steadyhand run --secrets FILE, or steadyhand worker --secrets FILE.
# A job's {{secret:NAME}} is typed only into a frame of that secret's sites.
portal: { env: PORTAL_PASSWORD, sites: [portal.example] }
portal-code: { totp: JBSWY3DPEHPK3PXP, sites: [portal.example, "*.sso.example"] } # a seed, typed as the current code
vault: { value: example-only, platforms: [desktop] } # off the web there are no sites
