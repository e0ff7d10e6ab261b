import type { Command } from 'commander';

export function addCallersCommand(program: Command): void {
  void program;
}
