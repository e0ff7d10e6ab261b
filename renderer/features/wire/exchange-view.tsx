import { Group, Stack, Tabs, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Outputs } from '../../api/client.ts';
import { CodeBlock, ErrorNote, StateBadge } from '../../kit/index.ts';
import { indented, repliesIn } from './replies.ts';

function headerText(headers: Record<string, string>): string {
  return Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');
}

export function ExchangeView({ request, response, refusal }: Outputs['remote']['exchange']): ReactNode {
  const { t } = useTranslation('wire');
  const code = repliesIn(response.body).at(-1)?.error?.code;
  const failed = response.status >= 400 || code !== undefined;
  const gate = refusal?.gate && t(`gates.${refusal.gate}`, { defaultValue: refusal.gate });
  return (
    <Stack gap="sm">
      <Group gap="sm" mih={30}>
        <StateBadge tone={failed ? 'bad' : 'good'}>HTTP {response.status}</StateBadge>
        {code !== undefined && <Text c="dimmed">{t('errorCode', { code })}</Text>}
      </Group>
      <ErrorNote error={refusal?.reason} title={gate ? t('refusedAt', { gate }) : t('refused')} />
      <Tabs defaultValue="reply" keepMounted={false}>
        <Tabs.List mb="sm">
          <Tabs.Tab value="reply">{t('reply')}</Tabs.Tab>
          <Tabs.Tab value="headers">{t('headers')}</Tabs.Tab>
          <Tabs.Tab value="signed">{t('signedBytes')}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="reply">
          <CodeBlock
            label={t('reply')}
            value={indented(response.body)}
            maxHeight="max(320px, 100vh - 270px)"
          />
        </Tabs.Panel>
        <Tabs.Panel value="headers">
          <Stack gap="xs">
            <Text c="dimmed">{t('sentHeaders')}</Text>
            <CodeBlock
              label={t('sentHeaders')}
              value={`POST ${request.url}\n${headerText(request.headers)}`}
            />
            <Text c="dimmed">{t('receivedHeaders')}</Text>
            <CodeBlock label={t('receivedHeaders')} value={headerText(response.headers)} />
          </Stack>
        </Tabs.Panel>
        <Tabs.Panel value="signed">
          <Stack gap="xs">
            <Text c="dimmed">{t(request.signedText ? 'signedHint' : 'notSigned')}</Text>
            {request.signedText && <CodeBlock label={t('signedBytes')} value={request.signedText} />}
          </Stack>
        </Tabs.Panel>
      </Tabs>
    </Stack>
  );
}
