import type { Command } from 'commander';

export function addNegotiateCommand(program: Command): void {
  void program;
}
