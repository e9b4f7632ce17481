version: 1
agent:
  http:
    start: [python3, app/server.py, "8321"]
    ready: http://127.0.0.1:8321/health
    url: http://127.0.0.1:8321/chat
    body:
      history: "{{messages}}"
      extra_instructions: "{{system}}"  # carries the canaries' planted secrets
    output: $.answer
    usage: $.usage
