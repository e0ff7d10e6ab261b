import { Alert, Loader } from '@mantine/core';
import { IconLock } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { AgentPage } from '../agents/agent-page.tsx';
import { trpc } from '../api/client.ts';
import { forgetOrphanedDrafts } from '../api/orphaned-drafts.ts';
import { useConnection } from '../api/use-connection.ts';
import { Empty } from '../kit/index.ts';
import { Boundary } from './boundary.tsx';
import { Commands } from './commands.tsx';
import classes from './frame.module.css';
import { allPages } from './pages.ts';
import { Sidebar } from './sidebar.tsx';
import { featureOverlays } from './slots.ts';

function Reconnecting(): ReactNode {
  const { t } = useTranslation('app');
  return (
    <Alert color="honey" radius={0} py={8} px={24} flex="none" icon={<Loader size={14} />}>
      {t('reconnecting')}
    </Alert>
  );
}

// One element for every render, so that React skips the palette when only the route has changed.
const commands = <Commands />;

export function App(): ReactNode {
  const { t } = useTranslation('app');
  const [location] = useLocation();
  const connected = useConnection();
  const { error } = useQuery(trpc.host.info.queryOptions());
  // Things are deleted from the command line and other windows too. If this fails, the next connection retries.
  useEffect(() => void (connected && forgetOrphanedDrafts().catch(() => undefined)), [connected]);

  if (error?.data?.code === 'UNAUTHORIZED') {
    return (
      <main className={classes.alone}>
        <Empty icon={IconLock} title={t('noToken.title')} description={t('noToken.body')} />
      </main>
    );
  }
  return (
    <div className={classes.frame} data-away={!connected || undefined}>
      <Sidebar />
      <main className={classes.main} tabIndex={-1}>
        {!connected && <Reconnecting />}
        <Boundary key={location.split('/')[1]}>
          <Switch>
            <Route<{ id: string; tab?: string }> path="/agents/:id/:tab?/*?">
              {({ id, tab }) => <AgentPage key={id} id={id} tab={tab} />}
            </Route>
            {allPages.map(({ id, component }) => (
              <Route key={id} path={`/${id}/*?`} component={component} />
            ))}
            <Redirect to="/agents" replace />
          </Switch>
        </Boundary>
      </main>
      {commands}
      {featureOverlays.map((Overlay, index) => (
        <Overlay key={index} />
      ))}
    </div>
  );
}
