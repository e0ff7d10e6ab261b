import type { AgentState } from '../host/hosted-agent.ts';

const ENGLISH = {
  open: 'Open Skep',
  quit: 'Quit Skep',
  start: 'Start',
  stop: 'Stop',
  show: 'Show',
  noAgents: 'No agents yet',
  connecting: 'Starting the host…',
  file: 'File',
  edit: 'Edit',
  view: 'View',
  addFolder: 'Add Skill Folder…',
  dataFolder: 'Show Data Folder',
  settings: 'Settings…',
  palette: 'Command Palette…',
  hostFailed: 'Skep’s host cannot run',
  tryAgain: 'Try Again',
  states: {
    stopped: 'Stopped',
    starting: 'Starting',
    running: 'Running',
    unhealthy: 'Not answering',
    restarting: 'Restarting',
    stopping: 'Stopping',
    failed: 'Failed',
  } satisfies Record<AgentState, string>,
};

export type Words = typeof ENGLISH;

const CHINESE: Words = {
  open: '打开 Skep',
  quit: '退出 Skep',
  start: '启动',
  stop: '停止',
  show: '查看',
  noAgents: '还没有智能体',
  connecting: '正在启动主机…',
  file: '文件',
  edit: '编辑',
  view: '视图',
  addFolder: '添加技能文件夹…',
  dataFolder: '显示数据文件夹',
  settings: '设置…',
  palette: '命令面板…',
  hostFailed: 'Skep 主机无法运行',
  tryAgain: '重试',
  states: {
    stopped: '已停止',
    starting: '正在启动',
    running: '运行中',
    unhealthy: '无响应',
    restarting: '正在重启',
    stopping: '正在停止',
    failed: '失败',
  },
};

/** The shell's own few strings follow the system's language, as the menus around them do. */
export function wordsFor(locale: string): Words {
  return locale.startsWith('zh') ? CHINESE : ENGLISH;
}
