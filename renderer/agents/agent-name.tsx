import { Anchor, type AnchorProps, Box, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import classes from './agents.module.css';
import { Avatar } from './avatar.tsx';
import { useAgentNames } from './use-agents.ts';

interface AgentNameProps {
  agent: { id: string; name: string; description: string };
  href: string;
}

export function AgentName({ agent: { id, name, description }, href }: AgentNameProps): ReactNode {
  return (
    <Group gap="sm" wrap="nowrap">
      <Avatar name={name} seed={id} size={32} />
      <Box miw={0}>
        <Link href={href} className={classes.name}>
          {name}
        </Link>
        <Text size="xs" c="dimmed" truncate>
          {description}
        </Text>
      </Box>
    </Group>
  );
}

/** Nothing for an agent that has been removed. */
export function AgentLink({ id, ...look }: { id: string } & AnchorProps): ReactNode {
  const name = useAgentNames()[id];
  return (
    name && (
      <Anchor component={Link} href={`/agents/${id}`} {...look}>
        {name}
      </Anchor>
    )
  );
}
