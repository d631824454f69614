memory-comparison:
  scope: The table of facts, and the routes that write, read and retire its rows.
  axes:
    storage_substrate:
      {assessment: known, basis: wired, values: [sqlite], records: [OBJ-1], note: One table.}
    representational_form:
      {assessment: known, basis: wired, values: [natural-language], records: [OBJ-1], note: A sentence under a topic.}
    lineage:
      {assessment: known, basis: wired, values: [trace-extracted], records: [RTE-1], note: Made from conversations.}
    behavioral_authority:
      {assessment: known, basis: wired, values: [knowledge], records: [RTE-2, BAP-1], note: Offered as being on file.}
    write_agency:
      {assessment: known, basis: wired, values: [automatic], records: [RTE-1], note: The model words every fact.}
    curation_operations:
      {assessment: known, basis: wired, values: [invalidate], records: [RTE-3], note: A retired row stays in the table.}
    read_back_direction:
      {assessment: known, basis: wired, values: [pull], records: [RTE-2], note: The model has to ask for a topic.}
    read_back_signal:
      {assessment: inapplicable, basis: null, values: [], records: [RTE-2], note: Nothing is pushed.}
    trace_learning:
      {assessment: known, basis: wired, values: ["yes"], records: [RTE-1, RTE-2], note: Talk shapes later answers.}
    trace_source:
      {assessment: known, basis: wired, values: [session-logs], records: [RTE-1], note: Whole conversations.}
    learning_scope:
      {assessment: known, basis: wired, values: [cross-task], records: [OBJ-1], note: Any later message can draw on it.}
    learning_timing:
      {assessment: known, basis: afforded, values: [offline], records: [RTE-1], note: If the caller schedules the job.}
    distilled_form:
      {assessment: known, basis: wired, values: [natural-language], records: [RTE-1], note: The model's own sentence.}
    faithfulness_tested:
      {assessment: known, basis: wired, values: ["no"], records: [ABS-2], note: The source holds no run and no test.}
