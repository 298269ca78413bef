sources:
  - id: platform
    git: https://git.example.com/platform/skills.git
    tokenEnv: PLATFORM_GIT_TOKEN # A key of the Secret "skill-catalog-git".

# A new pod takes traffic only once it can answer a search at full speed.
preload: true

access:
  # Nobody gets in until there is a key here, or an "oidc" section. `skill-catalog key <id>` prints an entry.
  keys:
  rules:
    - { groups: [authenticated], allow: ['*/*'] }
    - { groups: [operators], operator: true }
