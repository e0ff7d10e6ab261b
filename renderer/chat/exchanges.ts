import type { Message } from '../../main/tasks/task.ts';
import type { Outputs } from '../api/client.ts';

export const SHOWN_TURNS = 30;
/** Attachments count, so a few turns can be large. */
const KEPT_CHARACTERS = 30_000_000;

export type Snapshot = Pick<Outputs['remote']['send'], 'task' | 'signature'>;

export interface Exchange extends Snapshot {
  /** Agents need not send a task's history back, so what was said before the latest answer is kept here. */
  said: Message[];
  /** Something before it was dropped for room. */
  followsGap?: boolean;
}

export const idOf = ({ said }: Exchange): string | undefined => said.at(-1)?.messageId;

/** A task that keeps asking is one exchange, of two messages a turn. Only the end of its history is ever read. */
function shorten(exchange: Exchange): Exchange {
  const { said, task, followsGap } = exchange;
  return {
    ...exchange,
    task: { ...task, history: task.history?.slice(-1) },
    said: said.slice(-2 * SHOWN_TURNS),
    followsGap: followsGap || said.length > 2 * SHOWN_TURNS,
  };
}

/** The end of a conversation that the browser has room for. The last exchange always stays. */
export function newestOf(all: Exchange[]): Exchange[] {
  const recent = all.slice(-SHOWN_TURNS).map(shorten);
  let room = KEPT_CHARACTERS;
  const overflow = recent.findLastIndex((exchange) => (room -= JSON.stringify(exchange).length) < 0);
  const kept = recent.slice(Math.min(overflow + 1, recent.length - 1));
  return kept.map((each, place) =>
    place === 0 && kept.length < all.length ? { ...each, followsGap: true } : each,
  );
}
