# Respool's settings. All are optional, and most can also be made on the Settings page.
# ${NAME} stands for a variable, so this file needs no secret and can be committed.
# "respool doctor" checks it, and a server reads it when it starts.

server:
  port: 4001
  startTimeout: 30s

# With no channel here, OPENAI_API_KEY and ANTHROPIC_API_KEY each make one. The first is the default.
#channels:
#  - name: main
#    kind: openai # or openai-responses, anthropic, bedrock, claude-cli
#    baseURL: https://api.openai.com/v1
#    apiKey: ${OPENAI_API_KEY}
#    model: your-model

#presets:
#  - name: reviewer
#    system: Review the change. Name each bug with its file and line.

# A folder turns on the file and shell tools. Writes and commands ask first.
#workspaces:
#  - name: project
#    dir: .

#mcpServers:
#  memory:
#    command: npx
#    args: ["-y", "@modelcontextprotocol/server-memory"]

#agents:
#  - name: coder
#    kind: acp
#    command: opencode
#    args: [acp]

#evals:
#  judge: main
