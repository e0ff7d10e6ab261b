import { Kbd, useMantineColorScheme } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Spotlight, type SpotlightActionData, spotlight } from '@mantine/spotlight';
import {
  IconFolderPlus,
  IconKeyboard,
  IconLanguage,
  IconPlayerPlay,
  IconPlayerStop,
  IconSearch,
  IconSunMoon,
  type TablerIcon,
} from '@tabler/icons-react';
import { type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { navigate } from 'wouter/use-hash-location';
import { isOn, startAgents, stopAgents } from '../agents/actions.tsx';
import { Avatar } from '../agents/avatar.tsx';
import { useAgentBriefs } from '../agents/use-agents.ts';
import { openAddSkills, pickSkillFolders } from '../features/skills/index.ts';
import { chooseLanguage, LANGUAGES } from '../i18n.ts';
import { allPages } from './pages.ts';
import { showShortcuts } from './shortcuts.tsx';

function action(label: string, Icon: TablerIcon, onClick: () => void, key?: string): SpotlightActionData {
  return {
    id: label,
    label,
    onClick,
    leftSection: <Icon size={16} />,
    rightSection: key && <Kbd size="xs">{key}</Kbd>,
  };
}

/** The command palette, the keyboard shortcuts, and what the desktop's menus ask for. */
export function Commands(): ReactNode {
  const { t } = useTranslation('app');
  const agents = useAgentBriefs();
  const { toggleColorScheme } = useMantineColorScheme();

  useHotkeys(
    allPages.map(({ id }, index) => [
      `alt+Digit${index + 1}`,
      () => navigate(`/${id}`),
      { usePhysicalKeys: true, preventDefault: true },
    ]),
  );
  useHotkeys([
    ['/', () => document.querySelector<HTMLElement>('main input[type=search]')?.focus()],
    ['shift+?', showShortcuts],
  ]);

  useEffect(
    () =>
      window.skepCommands?.subscribe((command) => {
        if (command.type === 'add-folder') (window.skep ? pickSkillFolders : openAddSkills)();
        else if (command.type === 'palette') spotlight.open();
        else navigate(command.type === 'settings' ? '/settings' : `/agents/${command.agentId}`);
      }),
    [],
  );

  const groups = [
    {
      group: t('goTo'),
      actions: [
        ...allPages.map(({ id, label, icon }, index) =>
          action(t(label), icon, () => navigate(`/${id}`), `Alt ${index + 1}`),
        ),
        ...agents.map(({ id, name }) => ({
          id,
          label: name,
          leftSection: <Avatar name={name} seed={id} size={16} />,
          onClick: () => navigate(`/agents/${id}`),
        })),
      ],
    },
    {
      group: t('actions'),
      actions: [
        action(t('agents:addSkill'), IconFolderPlus, () => openAddSkills()),
        ...agents.map((agent) =>
          isOn(agent)
            ? action(t('agents:stopNamed', { name: agent.name }), IconPlayerStop, () => stopAgents([agent]))
            : action(t('agents:startNamed', { name: agent.name }), IconPlayerPlay, () =>
                startAgents([agent]),
              ),
        ),
        action(t('agents:startAll'), IconPlayerPlay, () => startAgents(agents)),
        action(t('agents:stopAll'), IconPlayerStop, () => stopAgents(agents)),
        action(t('toggleTheme'), IconSunMoon, toggleColorScheme),
        ...Object.entries(LANGUAGES).map(([code, name]) =>
          action(name, IconLanguage, () => chooseLanguage(code)),
        ),
        action(t('shortcuts.title'), IconKeyboard, showShortcuts, '?'),
      ],
    },
  ];
  return (
    <Spotlight
      actions={groups}
      limit={30}
      scrollable
      overlayProps={{ blur: 0 }}
      maxHeight={420}
      tagsToIgnore={[]}
      triggerOnContentEditable
      nothingFound={t('nothingFound')}
      attributes={{ content: { 'aria-label': t('commands') } }}
      searchProps={{
        size: 'md',
        leftSection: <IconSearch size={18} />,
        placeholder: t('commandsHint'),
        'aria-label': t('commandsHint'),
      }}
    />
  );
}
