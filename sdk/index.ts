export * from './negotiation.ts';
