memory-comparison:
  scope: The lessons file, and the two routes that write and read it.
  axes:
    storage_substrate:
      {assessment: known, basis: wired, values: [files], records: [OBJ-1], note: One text file.}
    representational_form:
      {assessment: known, basis: wired, values: [natural-language], records: [OBJ-1], note: One line of prose each.}
    lineage:
      {assessment: known, basis: wired, values: [trace-extracted], records: [RTE-1], note: Made from a failure's output.}
    behavioral_authority:
      {assessment: known, basis: wired, values: [instruction], records: [RTE-2], note: The prompt says to obey them.}
    write_agency:
      {assessment: known, basis: wired, values: [automatic], records: [RTE-1], note: Every failure writes one.}
    curation_operations:
      {assessment: known, basis: wired, values: [decay], records: [RTE-1], note: The oldest go once there are 200.}
    read_back_direction:
      {assessment: known, basis: wired, values: [push], records: [RTE-2], note: The model cannot ask for a lesson.}
    read_back_signal:
      {assessment: known, basis: wired, values: [inferred-lexical], records: [RTE-2], note: Words shared with the task.}
    trace_learning:
      {assessment: known, basis: wired, values: ["yes"], records: [RTE-1, RTE-2], note: Failures shape later prompts.}
    trace_source:
      {assessment: known, basis: wired, values: [tool-traces], records: [RTE-1], note: One command and its output.}
    learning_scope:
      {assessment: known, basis: afforded, values: [cross-task], records: [OBJ-1], note: If the caller reuses the path.}
    learning_timing:
      {assessment: known, basis: wired, values: [online], records: [RTE-1], note: Before the attempt returns.}
    distilled_form:
      {assessment: known, basis: wired, values: [natural-language], records: [RTE-1], note: The model's own sentence.}
    faithfulness_tested:
      {assessment: known, basis: wired, values: ["no"], records: [ABS-1], note: No run of any test is retained.}
