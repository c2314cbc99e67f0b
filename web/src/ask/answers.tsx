// The answers to single questions, which the worksheet shows too.

import type { Choice, Position, Setup, Solution } from "../engine/protocol";
import { useTask } from "../engine/task";
import { Badge } from "../parts/Badge";
import { Status } from "../parts/Status";
import { capitalised, clip, counted } from "../parts/text";

const SHOWN_MOVES = 12;
const SHOWN_DIGITS = 5000;

function Choices({ title, choices, hasMore }: { title: string; choices: Choice[]; hasMore?: boolean }) {
  if (choices.length === 0) return null;
  const hidden = choices.length - SHOWN_MOVES;
  return (
    <>
      <h4>{choices.length > 1 ? `${title}s` : title}</h4>
      <ul class="choices">
        {choices.slice(0, SHOWN_MOVES).map(({ part, label, to }) => (
          <li>
            <span>{clip(part ? `in ${part}, ${label}` : label)}</span> → <code>{clip(to)}</code>
          </li>
        ))}
        {hasMore ? <li class="muted">and more</li> : hidden > 0 && <li class="muted">and {hidden} more</li>}
      </ul>
    </>
  );
}

function verdict({ winner, sides }: Solution): string {
  if (winner === "draw") return "A draw";
  return `${capitalised(clip(sides?.[winner === "first" ? 0 : 1] ?? `the ${winner} player`))} wins`;
}

export function Verdict({ setup, position }: { setup: Setup; position: Position }) {
  const task = useTask("questions", setup, "solve", position);
  const solution = task.answer;
  if (!solution) return <Status task={task} doing="Solving" />;
  const { sides, grundy, score, best_moves, drawing_moves, endless_play } = solution;
  return (
    <div class="answer" role="status">
      <p class="headline">
        <span>{verdict(solution)}</span> <Badge status={solution.basis} />
      </p>
      <p class="muted">
        From <code>{clip(solution.position)}</code>
        {sides && `, with ${clip(sides[0])} to move`}.{grundy && ` Its Grundy value is ${clip(grundy)}.`}
        {score && ` The first player's final lead is ${clip(score)}.`}
      </p>
      <Choices
        title={best_moves ? "Best move" : drawing_moves ? "Drawing move" : "Winning move"}
        choices={best_moves ?? drawing_moves ?? solution.winning_moves}
        hasMore={solution.truncated}
      />
      {solution.unsettled && (
        <p class="muted">Moves not listed here were too hard to judge, and may be best.</p>
      )}
      {endless_play && (
        <>
          <p>
            Perfect play never ends. It goes round a loop from <code>{clip(endless_play.through)}</code>.
          </p>
          <Choices title="The loop's move" choices={endless_play.cycle} />
        </>
      )}
    </div>
  );
}

export function Census({ setup, position }: { setup: Setup; position: Position }) {
  const task = useTask("pictures", setup, "census", position);
  if (!task.answer) return <Status task={task} doing="Visiting every position" />;
  const { positions, up_to_symmetry, wins, loses, draws } = task.answer;
  const shares = Object.entries({ wins, draws, loses }).filter(([, count]) => count > 0);
  return (
    <div class="answer">
      <p>
        Play can reach {counted(positions, "position")}, or {up_to_symmetry.toLocaleString("en")} up to
        symmetry.
      </p>
      <div class="shares" aria-hidden="true">
        {shares.map(([outcome, count]) => (
          <span class={outcome} style={{ flexGrow: count }} />
        ))}
      </div>
      <p class="legend">
        The player to move
        {shares.map(([outcome, count]) => (
          <span>
            <i class={outcome} /> {outcome} {count.toLocaleString("en")}
          </span>
        ))}
      </p>
    </div>
  );
}

export function Evaluated({ setup, expression }: { setup: Setup | null; expression: string }) {
  const task = useTask("questions", setup, "eval", { expression });
  if (task.answer === undefined) return <Status task={task} doing="Working it out" />;
  return (
    <div class="answer" role="status">
      <output class="value">{clip(task.answer, SHOWN_DIGITS)}</output>
      {task.answer.length > SHOWN_DIGITS && (
        <p class="muted">Shortened from {counted(task.answer.length, "character")}.</p>
      )}
    </div>
  );
}
