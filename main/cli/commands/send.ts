import type { Command } from 'commander';

export function addSendCommand(program: Command): void {
  void program;
}
