import type { Command } from 'commander';

export function addIdentityCommand(program: Command): void {
  void program;
}
