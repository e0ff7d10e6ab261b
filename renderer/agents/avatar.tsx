import type { ReactNode } from 'react';

const HUES = [38, 18, 92, 160, 200, 232, 280, 340];

/** A honeycomb cell with the agent's initial. Its colour comes from `seed`, so it survives a rename. */
export function Avatar({ name, seed, size = 28 }: { name: string; seed: string; size?: number }): ReactNode {
  const hash = [...seed].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  const colour = `hsl(${HUES[hash % HUES.length]} 62% 52%)`;
  return (
    <svg width={size} height={size} viewBox="0 0 28 28" aria-hidden style={{ flex: 'none' }}>
      <path
        d="M12.5 1.4a3 3 0 0 1 3 0l8.7 5a3 3 0 0 1 1.5 2.6v10a3 3 0 0 1-1.5 2.6l-8.7 5a3 3 0 0 1-3 0l-8.7-5A3 3 0 0 1 2.3 19V9a3 3 0 0 1 1.5-2.6z"
        fill={colour}
        fillOpacity={0.2}
        stroke={colour}
        strokeOpacity={0.55}
      />
      <text
        x={14}
        y={18.5}
        textAnchor="middle"
        fontSize={12.5}
        fontWeight={620}
        fill="var(--mantine-color-text)"
      >
        {[...name][0]?.toUpperCase()}
      </text>
    </svg>
  );
}
