import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Chat } from '../chat/chat.tsx';
import { Examples } from '../chat/examples.tsx';
import { useWireConversation } from '../chat/wire-conversation.tsx';
import type { Remote } from './add-remote.tsx';

export function RemoteChat({ remote }: { remote: Remote }): ReactNode {
  const { t } = useTranslation('chat');
  const { turns, isAsking, send, reset } = useWireConversation(remote.id);
  return (
    <Chat
      target={remote.id}
      name={remote.name}
      description={remote.description}
      starters={(onText) => <Examples skills={remote.skills} onText={onText} />}
      placeholder={t(isAsking ? 'placeholder.answer' : 'placeholder.message')}
      turns={turns}
      onSend={send}
      onReset={reset}
    />
  );
}
