import type { Command } from 'commander';

export function addQuizCommand(program: Command): void {
  void program;
}
