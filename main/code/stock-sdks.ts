/** These serve their handler on every interface, with no authentication. Skep's own SDK stands in for them. */
export const STOCK_SDKS = ['@bindu/sdk', 'colony-bee-sdk'];
