memory-comparison:
  scope: "{{TODO: which stores and routes count as this system's memory, and which do not}}"
  # assessment  known: needs values, a basis, and records declared under Shared records.
  #             absent: looked for and not found; needs an ABS record, no values and no basis.
  #             inapplicable, uninspected, not-determinable: no values and no basis.
  # basis       claimed (the authors say so), afforded (the code allows it), wired (the code does it),
  #             observed (seen in a run), causally supported (shown by an intervention).
  axes:
    storage_substrate:
      # files, graph, in-memory, kv, model-weights, prompt-registry, rdbms, repo, service-object, sqlite, vector
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: where memory is kept}}"
    representational_form:
      # natural-language, parametric, symbolic
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: what form the stored content has}}"
    lineage:
      # authored, imported, other-compiled, trace-extracted
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: where the content comes from}}"
    behavioral_authority:
      # enforcement, instruction, knowledge, learning, ranking, routing, validation
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: with what force memory acts on later behaviour}}"
    write_agency:
      # automatic, manual
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: whether the system or a person decides to write}}"
    curation_operations:
      # consolidate, decay, dedup, evolve, invalidate, promote, synthesize
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: what is done to memory once it is written}}"
    read_back_direction:
      # pull (the model asks for it), push (the host supplies it)
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: who brings memory into a later call}}"
    read_back_signal:
      # coarse, identifier, inferred-embedding, inferred-judgment, inferred-lexical; inapplicable without push
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: how pushed memory is selected}}"
    trace_learning:
      # "yes" or "no"; "no" makes the next four axes inapplicable
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: whether the system derives lasting guidance from its own traces}}"
    trace_source:
      # event-streams, session-logs, tool-traces, trajectories
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: which traces it learns from}}"
    learning_scope:
      # cross-task, per-project, per-task
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: how far what it learns carries}}"
    learning_timing:
      # offline, online, staged
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: when it learns}}"
    distilled_form:
      # natural-language, parametric, symbolic
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: what form the learned content has}}"
    faithfulness_tested:
      # "yes" or "no"; "yes" needs the basis observed or causally supported
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: whether anything tests that behaviour depends on what was recalled}}"
