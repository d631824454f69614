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
      # natural-language (prose), symbolic (code, rules, structured data), parametric (weights, embeddings)
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: what form the stored content has}}"
    lineage:
      # authored: written for the purpose.  imported: copied in from outside.
      # trace-extracted: derived from the system's own runs.  other-compiled: derived from other material.
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: where the content comes from}}"
    behavioral_authority:
      # knowledge: offered as information.  instruction: given as orders.  enforcement: code holds behaviour to it.
      # routing: picks a path or tool.  ranking: orders candidates.  validation: checks output.  learning: trains.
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
      # consolidate: merges entries.  dedup: drops repeats.  evolve: rewrites an entry.  synthesize: derives a new one.
      # decay: drops by age or size.  invalidate: retires what is wrong.  promote: raises an entry's standing.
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
      # coarse: everything, or the latest.  identifier: an exact key.  inferred-lexical: shared words.
      # inferred-embedding: vector similarity.  inferred-judgment: a model picks.  Inapplicable without push.
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: how pushed memory is selected}}"
    trace_learning:
      # "yes" if it turns its own runs into guidance on how to act, not just into data or further work.
      # A negative is known with the value "no", and makes the next four axes inapplicable.
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: whether the system derives lasting guidance from its own traces}}"
    trace_source:
      # session-logs: conversations.  tool-traces: calls and their output.
      # trajectories: whole attempts at a task.  event-streams: a feed of events.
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
      # online: while it works.  offline: in a separate job.  staged: proposed first, and adopted after a check.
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
      # "yes" needs the basis observed or causally supported.
      # If you looked for such a test and found none, the assessment is absent.
      assessment: uninspected
      basis: null
      values: []
      records: []
      note: "{{TODO: whether anything tests that behaviour depends on what was recalled}}"
