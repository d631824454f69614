properties:
  frontmatter:
    required: [worker-model, method-sha256]
    additionalProperties: false
    properties:
      # The engine checks these whatever the type.
      type: true
      description: true
      analysis-run: true
      source-identity: true
      reviewed-boundary: true
      report-status: true
      canonical-register-sha256: true
      memory-comparison: true

      worker-model: {type: string, minLength: 1}
      method-sha256: {type: string, format: sha256}
