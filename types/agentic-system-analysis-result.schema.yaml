properties:
  frontmatter:
    required: [run-date, target-class, boundary-kind, reviewed-boundary, analysis-cutoff, evidence-tier]
    properties:
      run-date: {type: string, format: date}
      target-class: {type: [string, "null"], minLength: 1}
      boundary-kind: {enum: [whole-system, subsystem-only, "complete artifact, partial loop", null]}
      reviewed-boundary: {type: [string, "null"]}
      analysis-cutoff: {type: [string, "null"], format: date}
      evidence-tier: {enum: [code-grounded, doc-grounded, null]}
    if:
      required: [result-disposition]
      properties:
        result-disposition: {const: complete}
    then:
      properties:
        target-class: &filled {not: {type: "null"}}
        boundary-kind: *filled
        analysis-cutoff: *filled
        evidence-tier: *filled
