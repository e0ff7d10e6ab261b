import { Button } from '@mantine/core';
import { t } from 'i18next';
import { Component, type ReactNode, Suspense } from 'react';
import { ErrorNote, Loading, PageBody } from '../kit/index.ts';

/** Keeps a view that is still loading, or that has crashed, from taking the rest of the panel with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <PageBody>
        <ErrorNote title={t('app:crashed')} error={this.state.error}>
          <Button variant="default" size="xs" onClick={() => location.reload()}>
            {t('app:reload')}
          </Button>
        </ErrorNote>
      </PageBody>
    );
  }
}
