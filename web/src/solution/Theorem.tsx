// What was proved or refuted, and the proof for a reader.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Document, Proof, Setup, Subject } from "../engine/protocol";
import { useTask, type Task } from "../engine/task";

import { Badge } from "../parts/Badge";
import { download } from "../parts/download";
import { Longer, Status } from "../parts/Status";
import { capitalised, clip, Quoted } from "../parts/text";
import { Reading, Wording } from "./Reading";

const LONGEST_STATEMENT = 4000;

function Formula({ title, text }: { title?: string; text: string }) {
  return (
    <>
      {title && <h4>{title}</h4>}
      <pre class="statement">{clip(text, LONGEST_STATEMENT)}</pre>
    </>
  );
}

function Open({ proof, task }: { proof: Proof; task: Task<Proof> }) {
  const { reason = "", tried_below, observed } = proof;
  return (
    <>
      <p>
        <Quoted text={`${capitalised(reason)}.`} />
        {!!tried_below && ` There is no counterexample with every value below ${tried_below}.`}
        {observed && ` Every position below ${observed.below} was solved.`}
      </p>
      {observed?.conjecture && (
        <Formula title="A conjecture, true that far and not proved" text={observed.conjecture} />
      )}
      <p>
        <Longer task={task} />
      </p>
    </>
  );
}

function Counterexample({ proof: { counterexample = {}, least } }: { proof: Proof }) {
  const values = Object.entries(counterexample).map(([name, value]) => `${name} = ${value}`);
  if (values.length === 0) return <p>It is false.</p>;
  return (
    <p class="counterexample">
      {least ? "The least" : "A"} counterexample is <code>{clip(values.join(", "), LONGEST_STATEMENT)}</code>.
    </p>
  );
}

/** What a player would want to know of a solution. */
function Consequences({ proof: { start_statement, disguise, first, strategies = [] } }: { proof: Proof }) {
  return (
    <>
      {start_statement && <Formula title="From the start" text={start_statement} />}
      {[disguise, first].map(
        (sentence) =>
          sentence && (
            <p>
              <Quoted text={sentence} />
            </p>
          ),
      )}
      {strategies.map(({ purpose, cases }) => (
        <details>
          <summary>{clip(purpose)}</summary>
          <Formula text={cases.join("\n")} />
        </details>
      ))}
    </>
  );
}

function Statement({ task, subject }: { task: Task<Proof>; subject: Subject }) {
  const proof = task.answer;
  if (!proof)
    return <Status task={task} doing={subject.claim ? "Trying the claim" : "Looking for the pattern"} />;
  const { status, statement, covers } = proof;
  const formula = statement ?? subject.claim;
  return (
    <div class="answer" role="status">
      {formula && <Formula text={formula} />}
      {status === "proved" && !formula && (
        <p>Solved for every size, by an automaton that reads the digits of a position.</p>
      )}
      {status === "proved" && covers.length > 0 && subject.claim && (
        <p class="muted">
          It holds for all natural numbers {clip(covers.join(", "))}
          {proof.restricted && " that name a position"}.
        </p>
      )}
      <Consequences proof={proof} />
      {status === "refuted" && <Counterexample proof={proof} />}
      {status === "unknown" && <Open proof={proof} task={task} />}
    </div>
  );
}

/** The proof, and once there is one its text for a reader. */
function useProof(setup: Setup | null, subject: Subject, wantsText: boolean) {
  const task = useTask("proofs", setup, "prove", subject);
  const isProved = task.answer?.status === "proved";
  const writing = useTask("proofs", setup, "explain", isProved && wantsText ? subject : undefined);
  return { task, proof: task.answer, writing };
}

function Argument({ writing }: { writing: Task<Document> }) {
  return writing.answer ? (
    <Reading document={writing.answer} />
  ) : (
    <Status task={writing} doing="Writing the proof" />
  );
}

function Certificate({ setup, proof: { certificate } }: { setup: Setup | null; proof: Proof }) {
  return (
    certificate && (
      <button
        class="link"
        title="A file that “bouton check” verifies without searching"
        onClick={() => download(setup, "json", certificate)}
      >
        Certificate
      </button>
    )
  );
}

/** A theorem as one answer among others, with its proof folded away. */
export function Theorem({
  setup,
  claim,
  grundy = false,
}: {
  setup: Setup | null;
  claim?: string;
  grundy?: boolean;
}) {
  const subject = { claim: claim ?? null, grundy };
  const [isOpen, setOpen] = useState(false);
  const { task, proof, writing } = useProof(setup, subject, isOpen || !claim);
  return (
    <>
      {proof && (
        <p class="headline">
          <span>{{ proved: "Theorem", refuted: "False", unknown: "Not settled" }[proof.status]}</span>
          <Badge status={proof.status} />
        </p>
      )}
      {!claim && <Wording document={writing.answer} />}
      <Statement task={task} subject={subject} />
      {proof?.certificate && (
        <p class="downloads">
          {proof.status === "proved" && (
            <button class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              {isOpen ? "Hide the proof" : "Read the proof"}
            </button>
          )}
          <Certificate setup={setup} proof={proof} />
        </p>
      )}
      {isOpen && proof?.status === "proved" && <Argument writing={writing} />}
    </>
  );
}

/** A game's solution in full: the theorem, then `children`, then the proof. */
export function Solved({ setup, children }: { setup: Setup; children?: ComponentChildren }) {
  const subject = { claim: null, grundy: false };
  const { task, proof, writing } = useProof(setup, subject, true);
  return (
    <>
      <section class="card theorem" aria-label="Theorem">
        <div class="card-head">
          <h2>{proof?.status === "unknown" ? "No theorem yet" : "Theorem"}</h2>
          {proof && <Badge status={proof.status} />}
        </div>
        <Wording document={writing.answer} />
        <Statement task={task} subject={subject} />
      </section>
      {children}
      {proof?.status === "proved" && (
        <section class="card" aria-label="Proof">
          <div class="card-head">
            <h2>Proof</h2>
            <Certificate setup={setup} proof={proof} />
          </div>
          <Argument writing={writing} />
        </section>
      )}
    </>
  );
}
