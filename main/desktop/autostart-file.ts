import { homedir } from 'node:os';
import { join } from 'node:path';
import { htmlEscape } from 'escape-goat';

/** The file that makes macOS or a Linux desktop run `command` at login. */
export function autostartFile(platform: NodeJS.Platform, command: string[]): { path: string; text: string } {
  if (platform === 'darwin') {
    const strings = command.map((word) => `<string>${htmlEscape(word)}</string>`).join('');
    return {
      path: join(homedir(), 'Library', 'LaunchAgents', 'skep.plist'),
      text: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>skep</string>
  <key>ProgramArguments</key><array>${strings}</array>
  <key>RunAtLoad</key><true/>
</dict></plist>
`,
    };
  }
  return {
    path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', 'skep.desktop'),
    text: `[Desktop Entry]\nType=Application\nName=Skep\nExec=${command.map(quoteForExec).join(' ')}\n`,
  };
}

/** A desktop entry is unescaped twice: once as a string, then as a command line. */
function quoteForExec(word: string): string {
  const quoted = `"${word.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
}
