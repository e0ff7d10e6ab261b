import { SkepError } from '../base/errors.ts';

export function unshareable(what: string): SkepError {
  return new SkepError(
    'not-shareable',
    `${what} belongs to one machine, so hosts that share a database cannot run it. Use a host without --database.`,
  );
}
