# The words of `memory-comparison`. The check, the drafts, `aas explain`, the tables and the site's legend all read this
# file. Existing knowledge bases use the same words, so a meaning must not drift.

memory: What is accumulated or changed through use and reaches a later consumer. Shipped instructions and the ordinary state of the current run are not memory.

assessments:
  known: The listed values are all there are, within the scope.
  partial: The listed values are established, but there may be more.
  absent: Looked for, and not found.
  inapplicable: The question does not arise for this system.
  uninspected: Not looked into. This is never a "no".
  not-determinable: Looked into, but the source does not settle the whole list of values.

requirements: >-
  A known axis needs values, a basis and records, and an absent one an ABS record. Only a known or a partial axis has
  values. For a partial one, replace `basis` with `evidence: {knowledge: {basis: wired, records: [RTE-2], note: "…"}}`,
  with one entry for each value.

# From the weakest to the strongest.
bases:
  claimed: The authors say so.
  afforded: The code allows it, but nothing on the ordinary path does it.
  wired: The code does it.
  observed: Seen in a run.
  causally supported: Shown by an intervention.

# An axis is inapplicable where the one that it `needs` is known, and lacks that value. Under `bases`, a value may ask for
# some of the bases only.
axes:
  storage_substrate:
    question: Where is memory kept?
    values:
      files: Ordinary files.
      graph: A store of nodes and edges.
      in-memory: The objects of a running process.
      kv: A key-value store.
      model-weights: The parameters of a model, adapters included.
      prompt-registry: A registry that keeps and serves prompts.
      rdbms: A relational database server.
      repo: A version-controlled repository that is itself the store, and not just how the code is shipped.
      service-object: An object that a service keeps, and that is reached only through its interface.
      sqlite: An SQLite database.
      vector: An index of embeddings.
  representational_form:
    question: In what form is memory consumed?
    values: &forms
      natural-language: Prose that a model or a person interprets, whatever container holds it.
      parametric: Learned numbers, such as weights or embeddings.
      symbolic: Code, commands, rules or structured data with a fixed interpretation.
  lineage:
    question: Where does the content come from?
    values:
      authored: Written into memory for the purpose, by a person or an agent.
      imported: Copied in from outside the system.
      other-compiled: Derived from other retained material, as an index or a digest is.
      trace-extracted: Derived from records of execution or interaction.
  behavioral_authority:
    question: With what force does memory act on later behaviour?
    values:
      enforcement: Code holds behaviour to it.
      instruction: It is delivered as something to follow.
      knowledge: It is offered as evidence or information.
      learning: It is the input of training.
      ranking: It orders candidates.
      routing: It picks a path, a tool or what to read.
      validation: Output is checked against it.
  write_agency:
    question: Who produces the content?
    values:
      automatic: The system does. An extraction that a person only triggers is automatic.
      manual: A person does. That a file could be edited is not enough.
  curation_operations:
    question: What is done to memory once it is held?
    remark: Acquiring, re-indexing and key collisions are not curation.
    values:
      consolidate: Shrinks what is held, without a new claim.
      decay: Drops or down-weights entries with time.
      dedup: Merges near-duplicates.
      evolve: Revises an existing entry in place.
      invalidate: Retires an entry, but keeps its history.
      promote: Raises an existing entry to a higher tier or standing.
      synthesize: Makes a claim that no input held.
  read_back_direction:
    question: How does memory reach its consumer?
    values:
      pull: It answers a request by the consumer, whether that is a model or an application.
      push: A selector supplies it unasked.
  read_back_signal:
    question: How is pushed memory selected?
    needs: {axis: read_back_direction, value: push}
    remark: Inapplicable where the direction is known and has no push. Taking the last few entries of a task's own list is coarse, since no selector matches an identity.
    values:
      coarse: All of it, or the latest, whatever its content.
      identifier: An automatic selector matches an identity. Asking for a file by name is not this.
      inferred-embedding: By the similarity of vectors.
      inferred-judgment: A model decides what is relevant.
      inferred-lexical: By shared words.
  trace_learning:
    question: Does the system learn from traces?
    remark: A known "no" makes trace_source, learning_scope, learning_timing and distilled_form inapplicable.
    values:
      "yes": Traces automatically feed something lasting that shapes later behaviour. Extracted facts, summaries and trained weights all count.
      "no": Nothing of that kind is derived. Raw logs alone do not count.
  trace_source:
    question: Which traces does it learn from?
    needs: &learning {axis: trace_learning, value: "yes"}
    values:
      event-streams: A feed of events.
      session-logs: Conversations, or the transcripts of sessions.
      tool-traces: Calls of tools, and their output.
      trajectories: Whole attempts at a task, with their steps and outcome.
  learning_scope:
    question: How far does what it learns carry?
    needs: *learning
    values:
      cross-task: To other tasks.
      per-project: To later work on the same project.
      per-task: To later steps or attempts of the same task.
  learning_timing:
    question: When does it learn?
    needs: *learning
    values:
      offline: In a job apart from its work.
      online: While it works.
      staged: In a distinct stage, between the work that leaves the traces and the work that uses what was learned.
  distilled_form:
    question: What form does the learned content have?
    needs: *learning
    values: *forms
  faithfulness_tested:
    question: Is it tested that behaviour depends on what was recalled?
    bases: {"yes": [observed, causally supported]}
    remark: A "yes" needs the basis observed or causally supported. A negative is known, with the value "no". An ablation with and without memory counts only if the source retains its results, and they test dependence on what was recalled.
    values:
      "yes": Retained evidence of execution tests that dependence. Test code is not enough.
      "no": The source holds no such evidence.
