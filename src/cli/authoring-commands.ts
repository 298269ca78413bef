import type { Command } from 'commander';

export function addAuthoringCommands(program: Command): void {
  void program;
}
