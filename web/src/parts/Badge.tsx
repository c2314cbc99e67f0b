const badges = {
  proved: ["✓", "Proved", "A checked proof stands behind this"],
  computed: ["✓", "Computed", "Worked out exactly, with no certificate"],
  refuted: ["✕", "Refuted", "A counterexample shows that this is false"],
  unknown: ["?", "Unknown", "Neither proved nor refuted"],
} as const;

/** What an answer rests on. */
export function Badge({ status }: { status: keyof typeof badges }) {
  const [sign, word, meaning] = badges[status];
  return (
    <span class={`badge ${status}`} title={meaning}>
      <span aria-hidden="true">{sign}</span> {word}
    </span>
  );
}
